"""The Django project: settings, routes and the command line."""
