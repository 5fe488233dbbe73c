"""`admob waterfall`: the lines, ad units and apps that are worth a look, as the marts have judged them."""
