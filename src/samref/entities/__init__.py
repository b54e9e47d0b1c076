"""After the resolver: clustering, canonical names, quote attribution and known entities."""
