package cli

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/results"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// maxOutput is the largest output of a program that is previewed, as for a tool's result.
const maxOutput = rpc.MaxMessage

func (a *app) shrinkCommand() *cobra.Command {
	var budget int
	cmd := &cobra.Command{
		Use:   "shrink",
		Short: "Pass standard input on, or its preview if it is big",
		Long: "Pass standard input on. If it is over the token budget, store it and print a preview with an id\n" +
			"for mcpack result. Binary input passes through whole, and so does input that cannot be stored.",
		Example: "  go test ./... 2>&1 | mcpack shrink",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if isTerminal(a.stdin) {
				return usageErrorf("shrink reads standard input: COMMAND | mcpack shrink")
			}
			if budget < 0 {
				return usageErrorf("--max-tokens must be 0 or more")
			}
			text, err := readOutput(a.stdin)
			if err != nil {
				return err
			}
			if len(text) > maxOutput {
				a.logger().Warn("the input is too large to store, so it passes through whole", "limitMB", maxOutput>>20)
				_, err := io.Copy(a.stdout, io.MultiReader(strings.NewReader(text), a.stdin))
				return err
			}
			// The input cannot be had again, so a bad config must not cost it.
			cfg, err := a.settings()
			if err != nil {
				_, _ = io.WriteString(a.stdout, text)
				return err
			}
			if cmd.Flags().Changed("max-tokens") {
				cfg.Results.MaxTokens = budget
			}
			if preview, ok := a.preview(cmd, cfg, text); ok {
				text = strings.TrimSuffix(preview, "\n") + "\n"
			}
			_, err = io.WriteString(a.stdout, text)
			return err
		},
	}
	cmd.Flags().IntVar(&budget, "max-tokens", 0, "the budget, `n` tokens (default: the config's results.maxTokens)")
	return cmd
}

// readOutput stops one byte after maxOutput.
func readOutput(r io.Reader) (string, error) {
	var text strings.Builder
	_, err := io.Copy(&text, io.LimitReader(r, maxOutput+1))
	return text.String(), err
}

// preview stores a program's output if it is over the budget. It reports false if text should pass as it is.
func (a *app) preview(cmd *cobra.Command, cfg *config.Config, text string) (string, bool) {
	if len(text) <= cfg.Results.MaxTokens { // no token is shorter than a byte
		return "", false
	}
	shrinker, err := a.shrinker(cfg)
	if err != nil {
		a.logger().Warn("cannot open the store, so the output passes through whole", "error", err)
		return "", false
	}
	return shrinker.ShrinkText(cmd.Context(), text, cfg.Results.MaxTokens)
}

func (a *app) shrinker(cfg *config.Config) (*results.Shrinker, error) {
	st, err := a.openStore(cfg)
	if err != nil {
		return nil, err
	}
	return results.New(st, a.logger()).InShell(a.readCommand(cfg)), nil
}

// readCommand is what to type in a shell to read what this process stores.
func (a *app) readCommand(cfg *config.Config) string {
	command := "mcpack"
	if _, err := exec.LookPath(command); err != nil {
		if self, err := os.Executable(); err == nil {
			command = shellWord(filepath.ToSlash(self))
		}
	}
	switch {
	case a.configPath != "":
		return command + " result --config " + shellWord(a.configPath)
	case a.client != "" && cfg.Store != "":
		return command + " result --client " + shellWord(a.client)
	}
	return command + " result"
}

func shellWord(word string) string {
	if !strings.ContainsAny(word, " \t\n\\\"'`$&|;<>()*?[]{}#!") {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
