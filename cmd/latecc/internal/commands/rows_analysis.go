package commands

import "latecc/cmd/latecc/internal/cli"

// AnalysisRows are further rows of the command table.
var AnalysisRows = []cli.Command{Compare, Plan}
