package lexicon

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/parleydesk/parley/discipline/content/internal/fold"
)

// Rules are the names that a [rule …] section may have.
var Rules = []string{
	"price", "commitment", "legal", "public_post",
	"signing", "money_movement", "credentials", "publishing",
	"internal_status", "test_status", "configuration", "reasoning",
}

// gap is how many tokens ".." in a pattern may pass over.
const gap = 4

type loader struct {
	*Lexicon
	language *Language
	section  []string
	sets     map[string]string
	later    []func() error // patterns and phrases, which need every word to be known
	where    string
}

// Load reads every .txt file of a folder. An error names the file and the line.
func Load(dir fs.FS) (*Lexicon, error) {
	l := loader{Lexicon: &Lexicon{words: map[string]*Word{}, unspaced: map[rune]*prefix{}}}
	names, err := fs.Glob(dir, "*.txt")
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		data, err := fs.ReadFile(dir, name)
		if err != nil {
			return nil, err
		}
		l.language, l.section, l.sets = &Language{}, nil, map[string]string{}
		for n, line := range strings.Split(string(data), "\n") {
			l.where = fmt.Sprintf("%s:%d", name, n+1)
			if err := l.line(strings.TrimSpace(line)); err != nil {
				return nil, fmt.Errorf("%s: %w", l.where, err)
			}
		}
	}
	for _, finish := range l.later {
		if err := finish(); err != nil {
			return nil, err
		}
	}
	for _, w := range l.words {
		slices.SortStableFunc(w.Phrases, func(a, b Phrase) int { return len(b.Rest) - len(a.Rest) })
	}
	return l.Lexicon, nil
}

func (l *loader) postpone(f func() error) {
	where, language := l.where, l.language
	l.later = append(l.later, func() error {
		l.language = language
		if err := f(); err != nil {
			return fmt.Errorf("%s: %w", where, err)
		}
		return nil
	})
}

func (l *loader) line(line string) error {
	switch {
	case line == "" || strings.HasPrefix(line, "# "):
		return nil
	case line[0] == '[':
		l.section = strings.Fields(strings.Trim(line, "[]"))
		return nil
	case len(l.section) == 0:
		return errors.New("start with a [section]")
	case l.section[0] == "rule":
		return l.rule(line)
	}
	key, list, keyed := strings.Cut(line, ": ")
	if !keyed {
		key, list = "", line
	}
	switch l.section[0] {
	case "language":
		l.language.Code = key
		l.language.VerbLast, l.language.MonthFirst = strings.Contains(list, "verb-last"), strings.Contains(list, "month-first")
	case "sets":
		l.sets[key] = list
	case "endings":
		restore, past := strings.CutSuffix(list, " past")
		l.endings = append(l.endings, ending{key, strings.Trim(restore, "-"), past})
	case "contractions":
		for entry := range strings.SplitSeq(line, ",") {
			short, long, _ := strings.Cut(strings.TrimSpace(entry), " = ")
			w := l.word(short)
			for _, part := range strings.Fields(long) {
				w.Expands = append(w.Expands, l.word(part))
			}
		}
	case "past":
		for entry := range strings.SplitSeq(line, ",") {
			form, base, _ := strings.Cut(strings.TrimSpace(entry), " = ")
			l.word(form).base = l.word(base)
		}
	default:
		return l.entries(key, list)
	}
	return nil
}

func (l *loader) entries(key, list string) error {
	var class Class
	var role Role
	for _, name := range l.section {
		if name == "role" {
			if role = roleNames[key]; role == NoRole {
				return fmt.Errorf("%q is not a role", key)
			}
			key = ""
			continue
		}
		if classNames[name] == 0 {
			return fmt.Errorf("%q is not a class", name)
		}
		class |= classNames[name]
	}
	key, opposite := strings.CutPrefix(key, "not ")
	if opposite {
		class |= Opposite
	}
	value, notNumber := strconv.ParseFloat(key, 64)
	for entry := range strings.SplitSeq(list, ",") {
		for _, text := range expand(strings.TrimSpace(entry)) {
			w := l.word(text)
			w.Class |= class
			w.Role = max(w.Role, role)
			switch {
			case notNumber == nil:
				w.Value = value
			case key == "":
			case w.Concept != w.Text && w.Concept != key:
				return fmt.Errorf("%q means both %s and %s: keep one", text, w.Concept, key)
			default:
				w.Concept = key
			}
		}
	}
	return nil
}

// expand spells out "a {b|c}" as "a b" and "a c".
func expand(entry string) []string {
	before, rest, found := strings.Cut(entry, "{")
	if !found {
		if entry = strings.Join(strings.Fields(entry), " "); entry == "" {
			return nil
		}
		return []string{entry}
	}
	choices, after, _ := strings.Cut(rest, "}")
	var all []string
	for choice := range strings.SplitSeq(choices, "|") {
		all = append(all, expand(before+choice+after)...)
	}
	return all
}

// word finds or makes an entry.
func (l *loader) word(text string) *Word {
	text = fold.New(text).S
	if w := l.words[text]; w != nil {
		return w
	}
	w := &Word{Text: text, Concept: text, Language: l.language}
	l.words[text] = w
	if first, _ := utf8.DecodeRuneInString(text); fold.ScriptOf(first) > fold.Spaced {
		l.addUnspaced(w)
	} else if parts := strings.Fields(text); len(parts) > 1 {
		l.postpone(func() error {
			words := make([]*Word, len(parts))
			for i, part := range parts {
				words[i] = l.lemma(part)
			}
			words[0].Phrases = append(words[0].Phrases, Phrase{words[1], words[1:], w})
			return nil
		})
	}
	return w
}

// lemma gives the entry that a text's token would have for this word.
func (l *loader) lemma(text string) *Word {
	if w, _, _ := l.Find(fold.New(text).S); w != nil {
		return w
	}
	return l.word(text)
}

func (l *loader) rule(line string) error {
	if len(l.section) != 2 || !slices.Contains(Rules, l.section[1]) {
		return fmt.Errorf("name one rule of %s", strings.Join(Rules, ", "))
	}
	name, sets := l.section[1], l.sets
	l.postpone(func() error {
		for entry := range strings.SplitSeq(line, ",") {
			if err := l.pattern(name, strings.Fields(entry), sets); err != nil {
				return err
			}
		}
		return nil
	})
	return nil
}

func (l *loader) pattern(rule string, fields []string, sets map[string]string) error {
	p, skip := &Pattern{Rule: rule}, 0
	for _, field := range fields {
		if field == ".." {
			skip += gap
			continue
		}
		field, past := strings.CutSuffix(field, "+past")
		step := Step{Skip: skip, Past: past}
		for choices := strings.Split(field, "|"); len(choices) > 0; choices = choices[1:] {
			switch choice := choices[0]; {
			case choice == "0":
				step.Number = true
			case sets[choice] != "":
				choices = append(choices, strings.Split(sets[choice], "|")...)
			case strings.HasPrefix(choice, "@") && classNames[choice[1:]] != 0:
				step.Class |= classNames[choice[1:]]
			case choice == "" || choice[0] == '@' || choice[0] == '$':
				return fmt.Errorf("%q is not a word, a class or a set", choice)
			case !slices.Contains(step.Words, l.lemma(choice)):
				step.Words = append(step.Words, l.lemma(choice))
			}
		}
		p.Steps, skip = append(p.Steps, step), 0
	}
	if len(p.Steps) == 0 || len(p.Steps[0].Words) == 0 || p.Steps[0].Class != 0 || p.Steps[0].Number {
		return errors.New("a pattern must start with words")
	}
	for _, w := range p.Steps[0].Words {
		w.Patterns = append(w.Patterns, p)
	}
	return nil
}
