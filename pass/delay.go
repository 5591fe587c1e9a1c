//go:build latecc

package main

func (c *config) insertDelays(fn *function, target backEnd) {}
