package commands

import "latecc/cmd/latecc/internal/cli"

// OverheadRows are further rows of the command table.
var OverheadRows = []cli.Command{overheadCommand}
