"""All that the verdict ``proved`` trusts. Only this package can make a theorem."""
