// Package examples holds working libraries, in a folder for each topic and
// language. Its tests run them all.
package examples
