package commands

import "latecc/cmd/latecc/internal/cli"

// LiveRows are further rows of the command table.
var LiveRows = []cli.Command{Serve}
