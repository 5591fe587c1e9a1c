package handlers

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const (
	// Products, each with a text of textBytes, make a live heap of over 64 MiB.
	Products  = 1 << 15
	textBytes = 2 << 10

	shelves = 1100
	// A search looks through the featured products, and ranks each by the start of its text.
	featured, summaryBytes = 2000, 200
)

// Colours are the words that a search finds.
var Colours = []string{"amber", "blue", "coral", "green", "ivory", "ochre", "slate"}

type product struct {
	ID    int    `json:"id"`
	Name  string `json:"name"`
	Cents int    `json:"cents"`
	Shelf int    `json:"shelf"`
	Text  string `json:"text"`
}

type catalogue []*product

func newCatalogue() catalogue {
	c := make(catalogue, Products)
	for id := range c {
		name := fmt.Sprintf("%s lamp no. %d. ", Colours[id%len(Colours)], id)
		c[id] = &product{id, name, 500 + id*7919%9000, id * id % 7919 % shelves, strings.Repeat(name, textBytes/len(name))}
	}
	return c
}

func (c catalogue) find(id int) (*product, error) {
	if id < 0 || id >= len(c) {
		return nil, fmt.Errorf("there is no product %d", id)
	}
	return c[id], nil
}

type match struct {
	Name  string
	Score int
}

// best returns the ten products that match a word best.
func (c catalogue) best(word string) []match {
	var found []match
	for _, p := range c[:featured] {
		if strings.Contains(p.Name, word) {
			found = append(found, match{p.Name, score(p)})
		}
	}
	slices.SortStableFunc(found, func(a, b match) int { return cmp.Compare(b.Score, a.Score) })
	return found[:min(len(found), 10)]
}

// score is the same after any number of rounds.
func score(p *product) (best int) {
	for range *rankingRounds {
		sum := p.Cents
		for _, letter := range []byte(p.Text[:summaryBytes]) {
			sum = sum*31 + int(letter)
		}
		best = max(best, sum&0xffff)
	}
	return best
}

// lowestOnShelf matches a product's price with some of those beside it.
func (c catalogue) lowestOnShelf(p *product) int {
	cents := p.Cents
	for _, other := range c[:len(c)/4] {
		if other.Shelf == p.Shelf {
			cents = min(cents, other.Cents)
		}
	}
	return cents
}
