// Package sheet reads CSV and XLSX files into rows, and writes CSV whose cells stay text.
package sheet
