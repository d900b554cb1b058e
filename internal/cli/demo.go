package cli

import (
	"github.com/spf13/cobra"

	"github.com/mcpack-dev/mcpack/internal/cli/demo"
)

func (a *app) demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "See the whole product in a few seconds, offline",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return demo.Run(cmd.Context(), a.stdout) },
	}
}
