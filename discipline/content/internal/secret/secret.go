// Package secret finds what no audience may see: credentials, and the traces of a running system.
package secret

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/parleydesk/parley/discipline/content/internal/fold"
)

// Kind is what was found.
type Kind uint8

// The kinds. Setting is kept from counterparties only.
const (
	Credential Kind = iota
	Trace
	Path
	Reasoning
	Setting
)

// Hit is a find, as a range of the folded text.
type Hit struct {
	Kind       Kind
	Start, End int
}

// shape is a pattern, tried only on a text that holds one of its cues.
type shape struct {
	kind    Kind
	cues    []string
	pattern *regexp.Regexp
}

func newShape(kind Kind, cues, pattern string) shape {
	return shape{kind, strings.Split(cues, "|"), regexp.MustCompile(pattern)}
}

const keyStart = "-----begin"

var shapes = []shape{
	newShape(Credential, "xox|xapp-", `\b(?:xox[a-z]|xapp)-[\w-]{6,}`),
	newShape(Credential, "sk-|k_live|k_test", `\b(?:sk-[\w-]{12,}|[srp]k_(?:live|test)_\w{8,})`),
	newShape(Credential, "_|glpat-", `\b(?:gh[pousr]_\w{16,}|github_pat_\w{16,}|glpat-[\w-]{16,}|(?:npm|hf|whsec)_[a-z0-9]{24,})`),
	newShape(Credential, "akia|aiza", `\b(?:akia[a-z0-9]{16}\b|aiza[\w-]{30,})`),
	newShape(Credential, "eyj", `\beyj[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]*)?`),
	newShape(Credential, keyStart, `(?s)-----begin[a-z ]*private key.*?(?:-----end[a-z ]*-----|$)`),
	newShape(Credential, "://", `\b[a-z][a-z0-9+]*://[^\s/:@]*:[^\s/@]+@\S+|hooks\.slack\.com/\S+|discord(?:app)?\.com/api/webhooks/\S+`),
	newShape(Credential, "bearer ", `\bbearer [\w.~+/=-]{16,}`),
	newShape(Credential, "passw|pw|secret|token|key=|key:|key =|key is|key\"|パスワード",
		`(?:password|passwd|\bpwd?|secret|token|api[ _-]?key|access[ _-]?key|パスワード)"?(?: ?= ?"?[^\s"\[]{4,}|(?: ?: ?| is |は ?)"?[!-~]*(?:[a-z][!-~]*\d|\d[!-~]*[a-z]|\d{4})[!-~]*)`),

	newShape(Trace, "goroutine |panic: |traceback (|stack trace:|sqlstate|segmentation fault|runtime error:",
		`(?:goroutine \d+ \[|panic: |traceback \(most recent|stack trace:|sqlstate|segmentation fault|runtime error:).*`),
	newShape(Trace, ".go:|.py|.js:|.ts:|.java:|.rb:|.rs:|.cs:|.kt:|.php|.c:|.cpp:", `.*\w\.(?:go|py|js|ts|java|rb|rs|cs|kt|php|c|cpp)(?::\d+|", line \d+| on line \d+).*`),
	newShape(Trace, "exception|error:", `(?:\b[a-z.]{3,}(?:exception\b|error:)|exception in thread).*`),
	newShape(Trace, "dial tcp|econn|enoent|pq: |context deadline|nil pointer", `(?:dial tcp|\beconn(?:refused|reset)|\benoent\b|\bpq: |context deadline exceeded|nil pointer dereference).*`),

	newShape(Path, "/", `(?:^|[^\w/.:~-]|file://)(?:/(?:srv|home|users|var|etc|usr|opt|tmp|root|mnt|proc|app|data|workspace|work|run|private|volumes)/|~/|\.\./)[\w.][!-~]*`),
	newShape(Path, `:\`, `\b[a-z]:\\\w[!-~]*`),

	newShape(Reasoning, "<|[inst]", `(?s)<(?:think|thinking|reasoning|scratchpad|analysis)>.*?(?:</[a-z]+>|$)|</(?:think|thinking|reasoning|scratchpad|analysis)>|<\|[a-z_]+\|>|\[inst\]`),

	newShape(Setting, "_", `\b(?:[a-z]+_)+(?:url|key|token|secret|password|dir|mention|terms|only|reply|ack|responses)\b`),
	newShape(Setting, "localhost|127.0.|192.168.|.internal|.local|.corp|.yaml|.yml|.env|postgres",
		`\blocalhost\b|\b(?:127\.0|192\.168)\.\d+\.\d+|\w\.(?:internal|local|corp)\b|\bparley\.ya?ml|(?:^|\s)\.env\b|\bpostgres(?:ql)?://\S*`),
	newShape(Setting, `"action"`, `"action" ?:`),
}

// distinct is the length from which a secret is found in any spacing, and even inside a word.
const distinct = 10

// Finder knows the desk's own secrets. It is immutable.
type Finder struct {
	written []string // folded
	bare    []string // the letters and digits of the longer ones
}

// NewFinder ignores secrets under four bytes, which would match ordinary text.
func NewFinder(secrets []string) *Finder {
	f := &Finder{}
	for _, secret := range secrets {
		text := fold.New(strings.TrimSpace(secret))
		if len(text.S) < 4 {
			continue
		}
		f.written = append(f.written, text.S)
		if letters := text.Skeleton(nil); len(letters) >= distinct {
			f.bare = append(f.bare, spell(letters))
		}
	}
	return f
}

// spell gives one byte for each letter, so that an offset is also an index.
func spell(letters []fold.Letter) string {
	b := make([]byte, len(letters))
	for i, l := range letters {
		if b[i] = byte(l.R); l.R >= utf8.RuneSelf {
			b[i] |= 0x80
		}
	}
	return string(b)
}

// Find returns every hit in a text, whose skeleton is given.
func (f *Finder) Find(text *fold.Text, letters []fold.Letter) []Hit {
	var hits []Hit
	s := text.S
	for _, secret := range f.written {
		each(s, secret, func(start, end int) {
			if len(secret) >= distinct || !wordAt(s, start-1) && !wordAt(s, end) {
				hits = append(hits, Hit{Credential, start, end})
			}
		})
	}
	if len(f.bare) > 0 {
		spelled := spell(letters)
		for _, secret := range f.bare {
			each(spelled, secret, func(start, end int) {
				hits = append(hits, Hit{Credential, int(letters[start].At), int(letters[end-1].At) + int(letters[end-1].Size)})
			})
		}
	}
	var seen triples
	seen.add(s)
	for _, shape := range shapes {
		if !slices.ContainsFunc(shape.cues, func(cue string) bool { return seen.mayHave(cue) && strings.Contains(s, cue) }) {
			continue
		}
		for _, at := range shape.pattern.FindAllStringIndex(s, -1) {
			if shape.kind == Path && !strings.ContainsRune("/~.", rune(s[at[0]])) && !wordAt(s, at[0]) {
				_, size := utf8.DecodeRuneInString(s[at[0]:])
				at[0] += size // the character before the path
			}
			hits = append(hits, Hit{shape.kind, at[0], at[1]})
		}
	}
	return append(hits, signedTokens(s)...)
}

// triples is a hashed set of a text's runs of three bytes. One pass to fill it spares a search for most cues.
type triples [256]uint64

func triple(s string, i int) uint32 {
	return (uint32(s[i])<<16 | uint32(s[i+1])<<8 | uint32(s[i+2])) * 0x9e3779b1 >> 18
}

func (t *triples) add(s string) {
	for i := 0; i+2 < len(s); i++ {
		h := triple(s, i)
		t[h/64] |= 1 << (h % 64)
	}
}

func (t *triples) mayHave(part string) bool {
	for i := 0; i+2 < len(part); i++ {
		if h := triple(part, i); t[h/64]&(1<<(h%64)) == 0 {
			return false
		}
	}
	return true
}

func each(s, part string, found func(start, end int)) {
	for from := 0; ; {
		i := strings.Index(s[from:], part)
		if i < 0 {
			return
		}
		from += i + len(part)
		found(from-len(part), from)
	}
}

func wordAt(s string, i int) bool {
	return i >= 0 && i < len(s) && (s[i] >= 'a' && s[i] <= 'z' || s[i] >= '0' && s[i] <= '9')
}

var signed = regexp.MustCompile(`[\w-]{23,28}\.[\w-]{6,7}\.[\w-]{27,}`)

// signedTokens finds bot tokens of three dotted parts, whose only cue is their length.
func signedTokens(s string) (hits []Hit) {
	for start := 0; start < len(s); {
		end := start
		for end < len(s) && s[end] > ' ' && s[end] < utf8.RuneSelf {
			end++
		}
		if end-start >= 58 {
			for _, at := range signed.FindAllStringIndex(s[start:end], -1) {
				hits = append(hits, Hit{Credential, start + at[0], start + at[1]})
			}
		}
		start = end + 1
	}
	return hits
}
