package main

func pushes(steps int)
func aligns(steps int)
func borrowsFramePointer(steps int)
