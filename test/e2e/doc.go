// Package e2e drives real desks through the platforms' real SDKs, against fakes
// on loopback. It has only tests.
package e2e
