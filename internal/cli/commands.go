package cli

import (
	"slices"

	"github.com/spf13/cobra"
)

func (a *app) commands() []*cobra.Command {
	return slices.Concat(
		[]*cobra.Command{a.serveCommand(), a.wrapCommand(), a.searchCommand(), a.doctorCommand(), a.modelCommand(), a.demoCommand(), a.packCommand(), a.docsCommand()},
		[]*cobra.Command{a.reportCommand(), a.statsCommand(), a.resetCommand(), a.logCommand(), a.dashboardCommand(), a.changesCommand(), a.approveCommand()},
		a.setupCommands(), a.credentialCommands(), a.resultCommands(),
	)
}
