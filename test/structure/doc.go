// Package structure holds the tests on the project's own shape: who may import and
// call what, and that the page of reason codes matches the code.
package structure
