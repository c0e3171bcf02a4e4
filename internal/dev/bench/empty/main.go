// Empty does nothing. Its time is the least that any Go program takes.
package main

func main() {}
