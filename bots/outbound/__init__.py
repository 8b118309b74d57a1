"""The one way out to the network for flows, and the secrets that may go with a request."""
