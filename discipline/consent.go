package discipline

// consent decides from this message alone whether the agent was asked. Only the
// adapter's facts and the policy can give consent; text can only take it away.
func (p *Policy) consent(m *Message, place Place, e Evidence) (Disposition, Reason) {
	person, hasText := m.Author.Kind == AuthorPerson, substantive(m.Text)
	switch {
	case m.MentionsAgent:
		return Request, ReasonMention
	case !person:
		return Mute, ReasonNotAsked
	case m.Room == RoomDirect && (hasText || len(m.Files) > 0):
		return Request, ReasonDirectMessage
	case !hasText && len(m.Files) > 0:
		return Mute, ReasonFilesOnly
	case m.Room == RoomDirect || !substantive(m.Own):
		return Mute, ReasonNotAsked
	case m.MentionsOthers || m.Parent.Direct && m.Parent.By != ParentAgent || namesSomeone(m.Own):
		return Mute, ReasonToAnother
	case m.Parent.Direct:
		return Request, ReasonDirectReply
	}
	if m.Parent.ID != "" && m.Parent.By != ParentOther {
		if !e.ThreadRead {
			return ReadThread, ReasonNotAsked
		}
		if e.ThreadAllows {
			return Request, ReasonDirectReply
		}
	}
	switch {
	case place.OperatorRequests && p.IsOperator(m.Author):
		return Request, ReasonOperatorMessage
	case place.OpenQuestions && isQuestion(m.Own):
		return Request, ReasonOpenQuestion
	}
	return Mute, ReasonNotAsked
}

// AnswersAgent reports whether m, in a flat thread, is a direct reply: the agent
// started the thread, not with a card, and only m's author has written since the
// agent last did. The thread is oldest first, and what follows m is ignored.
func AnswersAgent(m *Message, thread []Message, rootIsCard bool) bool {
	if len(thread) == 0 || thread[0].ID != m.Parent.ID || thread[0].Author.Kind != AuthorAgent || rootIsCard {
		return false
	}
	alone := true
	for _, earlier := range thread[1:] {
		switch {
		case earlier.ID == m.ID || earlier.Time.After(m.Time):
			return alone
		case earlier.Author.Kind == AuthorAgent:
			alone = true
		case earlier.Kind != KindNotice && (earlier.Author.ID != m.Author.ID || earlier.Author.Kind != m.Author.Kind):
			alone = false
		}
	}
	return alone
}
