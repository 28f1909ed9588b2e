package main

type facesCmd struct{}
