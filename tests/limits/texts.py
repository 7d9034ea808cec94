"""Text that is hard on parsers, databases and terminals."""

UNSTORABLE = "nul \0 half \ud800 pair"
MINIFIED = "var a=function(b){return b*2};" * 30_000


def nested(size):
    """Markdown of about this many characters, each with a reference so that it is parsed."""
    units = ("[", ">", "- ", "*a _b ", "![a](", "<a ", "`a``", "<!--")
    return [unit * (size // len(unit)) + " #999 <b> /tracebridge" for unit in units]
