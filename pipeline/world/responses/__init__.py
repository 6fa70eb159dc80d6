"""How creators and viewers respond to how they fare: uploads, visits, leaving and arriving."""
