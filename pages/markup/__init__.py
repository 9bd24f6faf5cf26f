"""Turns HTML, XML and PDF into trees and text. Only this package uses the HTML parser."""
