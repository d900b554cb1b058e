package process

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// split reads a command line as Windows programs do. It fails at a "" inside
// quotes, which they read in two ways.
func split(t *testing.T, line string) (args []string) {
	arg, started, quoted, backslashes := "", false, false, 0
	for i, r := range line + " " {
		if r == '\\' {
			backslashes, started = backslashes+1, true
			continue
		}
		switch {
		case r == '"' && backslashes%2 == 1:
			arg += strings.Repeat(`\`, backslashes/2) + `"`
		case r == '"':
			if quoted && strings.HasPrefix(line[i+1:], `"`) {
				t.Fatalf("%s has a doubled quote", line)
			}
			arg, started, quoted = arg+strings.Repeat(`\`, backslashes/2), true, !quoted
		case (r == ' ' || r == '\t') && !quoted:
			if started {
				args = append(args, arg+strings.Repeat(`\`, backslashes))
			}
			arg, started = "", false
		default:
			arg, started = arg+strings.Repeat(`\`, backslashes)+string(r), true
		}
		backslashes = 0
	}
	return args
}

func TestBatchArgumentsStayText(t *testing.T) {
	random, alphabet := rand.New(rand.NewPCG(1, 2)), []rune(`aé ""\\&|<>^()%!=`+"\t")
	for range 5000 {
		args := make([]string, random.IntN(4))
		for i := range args {
			for range random.IntN(7) {
				args[i] += string(alphabet[random.IntN(len(alphabet))])
			}
		}
		line, err := batchLine(`C:\a & b\run.cmd`, args)
		if got := split(t, line)[1:]; err != nil || !slices.Equal(got, args) {
			t.Fatalf("%q became %s, which reads as %q (%v)", args, line, got, err)
		}
		for i, part := range strings.Split(line, `"`) {
			if i%2 == 0 && strings.ContainsAny(part, operators) {
				t.Fatalf("%q became %s, in which cmd.exe obeys %s", args, line, part)
			}
		}
	}
	for _, arg := range []string{"two\nlines", strings.Repeat("x", maxBatchLine)} {
		if _, err := batchLine("run.cmd", []string{arg}); err == nil {
			t.Errorf("%.20q was accepted", arg)
		}
	}
}
