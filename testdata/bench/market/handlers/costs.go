package handlers

import (
	"flag"
	"time"
)

// These decide what the routes cost. Changing one plants a regression and leaves every reply as it is.
var (
	rankingRounds = flag.Int("rounds", 3, "a search's work for each product that it finds")
	poolSize      = flag.Int("pool", 4, "the most connections to the database")
	queryLatency  = flag.Duration("latency", 200*time.Microsecond, "how long the database takes to answer")
	evictionScan  = flag.Int("scan", 512, "how many entries the cache looks through, under its lock, to make room for one")
)
