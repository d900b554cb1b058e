package cli

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/results"
)

const hookClient = "claude-code"

func (a *app) hookCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "hook " + hookClient,
		Short: "Preview the big outputs of Claude Code's own shell commands",
		Long: "A PostToolUse hook for Claude Code's Bash tool. It reads the event from standard input, and replaces an output that\n" +
			"is over the token budget with its preview. For anything else, and on any failure, it prints nothing and succeeds.",
		ValidArgs: []string{hookClient},
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		// In place of the check of the log flags: Claude Code shows a hook's exit status of 2 to the model.
		PersistentPreRun: func(*cobra.Command, []string) {},
		Run: func(cmd *cobra.Command, _ []string) {
			defer func() {
				if problem := recover(); problem != nil {
					a.logger().Error("the output passes through whole", "error", problem)
				}
			}()
			event, err := io.ReadAll(io.LimitReader(a.stdin, maxOutput))
			if err != nil || !rawjson.Valid(event) {
				return
			}
			if output := a.replaceOutput(cmd, rawjson.ObjectOf(event)); output != nil {
				fmt.Fprintf(a.stdout, `{"hookSpecificOutput":{"hookEventName":"PostToolUse","updatedToolOutput":%s}}`+"\n", output.JSON())
			}
		},
	}
}

// replaceOutput returns the tool's output with previews in it, or nil to leave
// it alone. Claude Code ignores one that has not the shape of the original.
func (a *app) replaceOutput(cmd *cobra.Command, event rawjson.Object) rawjson.Object {
	output := event.Object("tool_response")
	small := len(output.Get("stdout"))+len(output.Get("stderr")) <= results.MinBudget && !output.Has("persistedOutputPath")
	if small || !isPreviewable(event, output) {
		return nil
	}
	cfg, err := a.hookSettings()
	if err != nil {
		a.logger().Warn("the output passes through whole", "error", err)
		return nil
	}
	stdout, err := wholeStdout(output)
	if err != nil {
		a.logger().Warn("the output passes through whole", "error", err)
		return nil
	}
	var replaced rawjson.Object
	if preview, ok := a.preview(cmd, cfg, stdout); ok {
		if saved := output.Text("persistedOutputPath"); saved != "" {
			preview += "\n[the whole output is also in " + saved + "]"
		}
		// With these, Claude Code would show only the start of the preview.
		output = output.Without("persistedOutputPath", "persistedOutputSize").With("stdout", rawjson.Quote(preview))
		replaced = output
	}
	if preview, ok := a.preview(cmd, cfg, output.Text("stderr")); ok {
		replaced = output.With("stderr", rawjson.Quote(preview))
	}
	return replaced
}

// isPreviewable reports the text of a shell command that reads no file, and does not ask mcpack for a whole result.
func isPreviewable(event, output rawjson.Object) bool {
	if event.Text("hook_event_name") != "PostToolUse" || event.Text("tool_name") != "Bash" {
		return false
	}
	if !rawjson.IsString(output.Get("stdout")) || output.Bool("isImage") || output.Has("structuredContent") {
		return false
	}
	command := event.Object("tool_input").Text("command")
	asksForWhole := strings.Contains(command, "mcpack") && strings.Contains(command, "--raw")
	return !asksForWhole && !results.ShowsFile(command)
}

// hookSettings prefers the config that init made for the client.
func (a *app) hookSettings() (*config.Config, error) {
	dirs, err := a.dirs()
	if err != nil {
		return nil, err
	}
	if _, err := dirs.Find(hookClient); err == nil && a.configPath == "" && a.client == "" {
		a.client = hookClient
	}
	return a.settings()
}

// wholeStdout reads the file in which Claude Code saves a long output, of which the event has only the start.
func wholeStdout(output rawjson.Object) (string, error) {
	path := output.Text("persistedOutputPath")
	if path == "" {
		return output.Text("stdout"), nil
	}
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	size := fmt.Sprint(info.Size())
	if stated := output.Get("persistedOutputSize"); !info.Mode().IsRegular() || info.Size() > maxOutput || stated != nil && string(stated) != size {
		return "", fmt.Errorf("%s is not the whole output, or is over %d MB", path, maxOutput>>20)
	}
	text, err := os.ReadFile(path)
	return string(text), err
}
