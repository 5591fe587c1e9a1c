package commands

import "latecc/cmd/latecc/internal/cli"

// ComparisonRows are further rows of the command table.
var ComparisonRows = []cli.Command{diffCommand}
