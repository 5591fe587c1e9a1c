package main

// memoryViews show what a process holds at one moment.
var memoryViews []switchedView
