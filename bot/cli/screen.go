package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/parleydesk/parley/discipline"
	"github.com/parleydesk/parley/discipline/content"
)

func init() { register(screenCommand) }

func screenCommand(*app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "screen FILE|-",
		Short: "Try the content check on your own replies",
		Long: `Try the content check on your own replies, with no model, database or configuration.

The input has one JSON object on each line:

  ` + screenExample + `

The facts count as cited, verified and shareable, and the audience as external.
A line may also give "asker", a name that a greeting may use, and "request", the
message that it answers. The exit code is 0 whatever the verdicts.`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("name one file of replies, or - for standard input; see `parley screen --help`")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if args[0] == "-" {
				return screen(cmd.OutOrStdout(), cmd.InOrStdin(), "standard input", asJSON)
			}
			file, err := os.Open(args[0])
			if err != nil {
				return err
			}
			defer file.Close()
			return screen(cmd.OutOrStdout(), file, args[0], asJSON)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object for each reply")
	return cmd
}

// screen prints nothing unless every line is good, so that part of a file is never taken for the whole.
func screen(out io.Writer, in io.Reader, name string, asJSON bool) error {
	checker := content.NewBuilder(&discipline.Policy{}, nil).Build()
	verdicts := map[content.Verdict]int{}
	var report bytes.Buffer
	err := readReplies(in, name, func(line int, reply content.Reply) error {
		result := checker.Check(reply)
		verdicts[result.Verdict]++
		if asJSON {
			return json.NewEncoder(&report).Encode(newScreening(result))
		}
		fmt.Fprintf(&report, "%-5s  line %d: %s\n", result.Verdict, line, forTerminal(checker.Redact(reply.Text), 100))
		for _, f := range result.Findings {
			fmt.Fprintf(&report, "       - %s (%s)\n", forTerminal(f.Message, 200), f.Reason)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if !asJSON {
		fmt.Fprintf(&report, "\n%d sent unattended, %d drafted for approval, %d blocked\n", verdicts[content.Send], verdicts[content.Draft], verdicts[content.Block])
	}
	_, err = report.WriteTo(out)
	return err
}

// screening is a line of `screen --json`.
type screening struct {
	Verdict  content.Verdict     `json:"verdict"`
	Reasons  []discipline.Reason `json:"reasons"`
	Findings []screenFinding     `json:"findings,omitempty"`
}

type screenFinding struct {
	Reason  discipline.Reason `json:"reason"`
	Start   int               `json:"start"`
	End     int               `json:"end"`
	Message string            `json:"message"`
}

func newScreening(result content.Result) screening {
	s := screening{Verdict: result.Verdict, Reasons: []discipline.Reason{}}
	for _, f := range result.Findings {
		if !slices.Contains(s.Reasons, f.Reason) {
			s.Reasons = append(s.Reasons, f.Reason)
		}
		s.Findings = append(s.Findings, screenFinding{f.Reason, f.Start, f.End, f.Message})
	}
	return s
}

// forTerminal puts a text on one line of at most so many characters, with control characters spelled out.
func forTerminal(text string, most int) string {
	var b strings.Builder
	for i, r := range []rune(strings.Join(strings.Fields(text), " ")) {
		switch {
		case i == most:
			return b.String() + "…"
		case unicode.IsGraphic(r):
			b.WriteRune(r)
		default:
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}
