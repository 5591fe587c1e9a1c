module example.org/app

go 1.26.0

require example.org/handlers v1.0.0
