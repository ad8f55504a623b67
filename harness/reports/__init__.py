"""Tables, figures, HTML and PDF, from recorded results alone."""
