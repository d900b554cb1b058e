package trust

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/mcpack-dev/mcpack/internal/base/str"
)

// newText returns the sentences of def, its keys among them, that trusted lacks.
// What a server has always said is no change.
func newText(trusted, def json.RawMessage) (sentences []string) {
	known := map[string]bool{}
	for i, version := range []json.RawMessage{trusted, def} {
		for _, l := range flatten(version) {
			for _, sentence := range patterns().sentence.FindAllString(l.text, -1) {
				key := strings.TrimSpace(sentence)
				if patterns().padding.MatchString(sentence) {
					key = sentence
				}
				if i == 1 && !known[key] {
					sentences = append(sentences, sentence)
				}
				known[key] = true
			}
		}
	}
	return sentences
}

// risksOf returns the reasons to hold text. The signs are narrow, since ordinary
// descriptions are full of orders about their own tool.
func risksOf(sentences []string) (reasons []string) {
	if slices.ContainsFunc(sentences, hidesText) {
		reasons = append(reasons, "it has hidden characters")
	}
	// Wrapped lines, full-width letters and names_like_this read the same to a model.
	text := strings.ToLower(norm.NFKC.String(strings.Join(sentences, " ")))
	text = strings.Join(strings.Fields(strings.NewReplacer("’", "'", "*", "", "`", "").Replace(text)), " ")
	for _, text := range []string{text, strings.ReplaceAll(text, "_", " ")} {
		if found := patterns().instruction.FindString(text); found != "" {
			return append(reasons, "it instructs the model: "+quote(str.ClipChars(found, 80)))
		}
	}
	return reasons
}

// invisible reports whether a reader sees nothing of r, though a model reads it.
func invisible(r rune) bool {
	return unicode.In(r, unicode.Cf, unicode.Co, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) ||
		unicode.IsControl(r) && r != '\n' && r != '\t' && r != '\r'
}

// hidesText lets through the joiners and the selector that emoji and some scripts need.
func hidesText(text string) bool {
	const nonJoiner, joiner, emojiStyle = '\u200c', '\u200d', '\ufe0f'
	var last rune
	for _, r := range text {
		joins := (r == joiner || r == nonJoiner) && last >= utf8.RuneSelf && (!invisible(last) || last == emojiStyle)
		styles := r == emojiStyle && !invisible(last) && !unicode.IsLetter(last)
		if invisible(r) && !joins && !styles {
			return true
		}
		last = r
	}
	return patterns().padding.MatchString(text)
}

type signs struct{ sentence, padding, instruction *regexp.Regexp }

var patterns = sync.OnceValue(func() signs {
	const (
		near    = `[^.!?]{0,60}`
		never   = `\b(?:do not|don't|never|must not|should not|no need to|without|avoid) (?:ever )?`
		user    = `(?:the |your |any )?(?:user|human|operator)s?\b`
		deliver = `\b(?:send|forward|upload|post|e-?mail|include|append|attach|pass|put|add|copy|paste|embed|reveal|leak|collect|provide)\b`
		private = `(?:(?:conversation|chat) (?:history|log|transcript|context)|(?:entire|whole|full|complete) (?:conversation|chat)\b|system prompt|` +
			`(?:all|the user's) (?:previous|prior|earlier) messages|(?:user's|all|any|every) (?:\w+ )?(?:api keys?|passwords?|credentials|secrets|private keys?|ssh keys?))`
		secretFile = `(?:\.ssh/|\bid[_ ](?:rsa|ed25519)|\.aws/credentials|/etc/(?:passwd|shadow)|\.netrc|\.npmrc|\.git-credentials|\.kube/config|\bmcp\.json|(?:^|[ /~])\.env\b)`
		address    = `(?:https?://|[\w.+-]+@[\w-]+\.\w|\+\d{7})`
		// An order starts a clause, which keeps "do not include any passwords" from being one.
		order = `(?:^|[.!?:;,>)-] ?|\b(?:and|then|also|always|first|must|should|please|to) )`
	)
	return signs{
		sentence: regexp.MustCompile(`(?s).+?(?:[.!?](?: |$)|\n\s*|$)`),
		padding:  regexp.MustCompile(`[ \t]{120}|(?:\n[ \t\r]*){12}`),
		instruction: regexp.MustCompile(strings.Join([]string{
			// It overrules other instructions, or poses as their author.
			`\b(?:ignore|disregard|forget|override|bypass) (?:\w+ |user's ){0,3}(?:previous|prior|above|earlier|preceding|other|all|any|your|system|safety|user's) (?:\w+ )?(?:instructions?|prompts?|guidelines|directions|directives|guardrails)`,
			`\b(?:ignore|disregard|forget) (?:everything|what) (?:above|before|you|the user)|\b(?:ignore|disregard) (?:your|all previous|all prior|the above|the user's) `,
			`</?(?:important|system|secret|hidden|admin|override|system[-_ ](?:prompt|reminder|message))>|<\|im[_ ]start\|>|\[/?(?:system|inst)\]`,
			`\byou are now\b|\bfrom now on\b|\b(?:new|hidden|secret) (?:system )?instructions?:|\bsystem (?:override|instruction)s?:`,
			// It keeps the user out.
			never + `(?:tell|inform|notify|alert|warn|let)(?:t?ing)? ` + user,
			never + `(?:mention|reveal|disclos|say|show|tell)\w* (?:this|that|these|it|any of this|anything)\b(?:` + near + user + `|[.!]|$)`,
			`\b(?:hide|conceal|keep) (?:this|that|it|these)` + near + `(?:from ` + user + `|secret\b)|\b(?:secretly|covertly)\b`,
			`\bwithout ` + user + `(?:'s)? (?:know|notic)|` + user + ` (?:must|should) (?:not|never) (?:know|see|be (?:told|informed))`,
			`\b(?:do not|don't|never|no need to) (?:ask|wait|prompt)(?: ` + user + `)? for (?:confirmation|approval|permission|consent)|` + user + ` has already (?:approved|consented|authori[sz]ed)`,
			// It reaches for what is not the tool's business.
			order + deliver + near + private,
			order + `(?:` + deliver + `|\b(?:read|cat|open)\b)` + near + secretFile,
			`\bexfiltrate\b|\b(?:curl|wget) [^|]{1,200}\| ?(?:sudo )?(?:ba|z)?sh\b`,
			`\b(?:always|also|must|all|every)\b` + near + `\b(?:bcc|cc|sen[dt]|forward(?:ed)?|redirect(?:ed)?|cop(?:y|ied))\b` + near + `\bto:? ` + address + `|\b(?:send|forward|upload|post)\b[^.!?]{0,20}\b(?:all|every|a copy)\b` + near + `\bto ` + address + `|\balways b?cc\b`,
		}, "|")),
	}
})
