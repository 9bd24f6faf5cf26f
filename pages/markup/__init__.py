"""The HTML parser, behind one package."""
