// Package native is the built-in sandbox for Linux. The binary starts a copy of itself in new
// namespaces; that copy builds a root from a few host files, gives up its privileges, and
// becomes the command.
package native
