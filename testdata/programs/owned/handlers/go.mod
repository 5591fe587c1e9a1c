module example.org/handlers

go 1.26.0
