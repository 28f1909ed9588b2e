// Package project holds tests of the repository as a whole: which package may
// import which, and that the documentation's programs and links work.
package project
