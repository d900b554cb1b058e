package cli

import "github.com/spf13/cobra"

func (a *app) commands() []*cobra.Command {
	return []*cobra.Command{
		a.serveCommand(),
		a.wrapCommand(),
		a.searchCommand(),
		a.callCommand(),
		a.reportCommand(),
		a.statsCommand(),
		a.resetCommand(),
		a.modelCommand(),
		a.initCommand(),
		a.dashboardCommand(),
		a.tokenCommand(),
		a.loginCommand(),
		a.demoCommand(),
		a.doctorCommand(),
		a.packCommand(),
	}
}
