package handlers

import "time"

// These decide what the routes cost. Changing one plants a regression and leaves every reply as it is.
const (
	// rankingRounds is a search's work for each product that it finds.
	rankingRounds = 3
	// poolSize is the most connections to the database.
	poolSize = 4
	// queryLatency is how long the database takes to answer.
	queryLatency = 200 * time.Microsecond
	// evictionScan is how many entries the cache looks through, under its lock, to make room for one.
	evictionScan = 512
)
