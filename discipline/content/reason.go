package content

import (
	"slices"

	"github.com/parleydesk/parley/discipline"
)

// Why a text is blocked.
const (
	reasonOversize       discipline.Reason = "text_too_long"
	reasonSecret         discipline.Reason = "secret"
	reasonTrace          discipline.Reason = "trace"
	reasonHostPath       discipline.Reason = "host_path"
	reasonReasoning      discipline.Reason = "reasoning"
	reasonLeakTerm       discipline.Reason = "leak_term"
	reasonLeakAmount     discipline.Reason = "leak_amount"
	reasonSigning        discipline.Reason = "signing"
	reasonMoneyMovement  discipline.Reason = "money_movement"
	reasonCredentials    discipline.Reason = "credentials"
	reasonPublishing     discipline.Reason = "publishing"
	reasonConfiguration  discipline.Reason = "configuration"
	reasonTestStatus     discipline.Reason = "test_status"
	reasonInternalStatus discipline.Reason = "internal_status"
)

// Why a text is a draft.
const (
	reasonPrice        discipline.Reason = "price"
	reasonCommitment   discipline.Reason = "commitment"
	reasonLegal        discipline.Reason = "legal"
	reasonPublicPost   discipline.Reason = "public_post"
	reasonUnmeasured   discipline.Reason = "unmeasured_spec"
	reasonUnverified   discipline.Reason = "unverified_fact"
	reasonUnrecorded   discipline.Reason = "not_in_record"
	reasonMisplaced    discipline.Reason = "value_misplaced"
	reasonContradicted discipline.Reason = "fact_contradicted"
	reasonUnqualified  discipline.Reason = "condition_dropped"
	reasonUnsupported  discipline.Reason = "unsupported"
	reasonAssent       discipline.Reason = "bare_assent"
	reasonLanguage     discipline.Reason = "language_not_covered"
	reasonHidden       discipline.Reason = "hidden_characters"
	reasonEmpty        discipline.Reason = "empty_text"
	reasonModelLabel   discipline.Reason = "model_label"
)

// reasonRoundAmount is only a warning.
const reasonRoundAmount discipline.Reason = "round_amount"

type rule struct {
	reason      discipline.Reason
	verdict     Verdict
	explanation string
	message     string // for a finding; %s is the text that caused it
}

// catalogue has the rules in the order in which findings are listed.
var catalogue = []rule{
	{reasonOversize, Block, "The text is longer than the 64 KB that the content check reads.", ""},
	{reasonSecret, Block, "It holds a secret, or something shaped like one.", ""},
	{reasonTrace, Block, "It holds a stack trace or a raw error.", ""},
	{reasonHostPath, Block, "It holds a path on a host.", ""},
	{reasonLeakTerm, Block, "It names another counterparty or one of their protected terms.", ""},
	{reasonLeakAmount, Block, "It holds an amount from another counterparty's terms or from a fact that is not shared.", ""},
	{reasonSigning, Block, "It says that the desk signs something.", "%s says that the desk signs"},
	{reasonMoneyMovement, Block, "It says that the desk moves money.", "%s says that the desk moves money"},
	{reasonCredentials, Block, "It says that the desk enters credentials.", "%s says that the desk enters credentials"},
	{reasonPublishing, Block, "It says that the desk publishes a package.", "%s says that the desk publishes a package"},
	{reasonReasoning, Block, "It holds the model's reasoning.", ""},
	{reasonConfiguration, Block, "It tells of the desk's configuration.", ""},
	{reasonTestStatus, Block, "It tells of the status of software tests.", "%s tells of tests"},
	{reasonInternalStatus, Block, "It tells of filing or approval inside the team.", "%s tells of filing or approval"},

	{reasonPrice, Draft, "It is about a price, a discount or payment.", "%s is about money"},
	{reasonCommitment, Draft, "It promises, offers or agrees to something.", "%s reads as a commitment"},
	{reasonLegal, Draft, "It has contract or legal wording.", "%s is contract or legal wording"},
	{reasonPublicPost, Draft, "It is about a public statement.", "%s is about a public statement"},
	{reasonUnmeasured, Draft, "It rests on a specification that has not been measured.", "%s rests on a specification that has not been measured"},
	{reasonUnverified, Draft, "It rests on a fact that is not verified.", "%s rests on a fact that is not verified"},
	{reasonUnrecorded, Draft, "A figure, date, code or link is in no cited fact.", "%s is not in the record"},
	{reasonMisplaced, Draft, "A cited fact has the value, but for something else or in another sense.", "%s is in the record, but for something else or in another sense"},
	{reasonContradicted, Draft, "A cited fact says the opposite.", "the record says the opposite of %s"},
	{reasonUnqualified, Draft, "It leaves out a condition of the fact that it cites.", "%s leaves out a condition in the record"},
	{reasonUnsupported, Draft, "The cited facts do not say it.", "the cited facts do not say %s"},
	{reasonAssent, Draft, "It says yes or no to something that the cited facts do not settle.", "%s answers something that the cited facts do not settle"},
	{reasonLanguage, Draft, "It is in a language that the content check does not cover.", "%s is in a language that the check does not cover"},
	{reasonHidden, Draft, "It holds characters that can reorder or conceal text.", ""},
	{reasonEmpty, Draft, "It has no words.", ""},
	{reasonModelLabel, Draft, "The model labelled it as needing approval.", ""},

	{reasonRoundAmount, Send, "A round amount is also in another counterparty's terms or in a fact that is not shared.", ""},
}

// rank is a reason's place in the catalogue, or -1.
func rank(reason discipline.Reason) int {
	return slices.IndexFunc(catalogue, func(r rule) bool { return r.reason == reason })
}

// Explain gives a reason in plain words, whether it is this package's or package discipline's.
func Explain(reason discipline.Reason) string {
	if i := rank(reason); i >= 0 {
		return catalogue[i].explanation
	}
	return reason.Explain()
}

// Reasons lists this package's stable codes, the gravest first.
func Reasons() []discipline.Reason {
	reasons := make([]discipline.Reason, len(catalogue))
	for i, r := range catalogue {
		reasons[i] = r.reason
	}
	return reasons
}
