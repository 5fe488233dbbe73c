"""How a request reaches Google: through which login, with which token, and how often it is tried."""
