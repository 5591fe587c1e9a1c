package commands

import "latecc/cmd/latecc/internal/cli"

// HousekeepingRows are further rows of the command table.
var HousekeepingRows = []cli.Command{Clean, Cache, Version}
