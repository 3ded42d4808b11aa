from killpoint import ServiceError


def drive(harness):
    harness.ServiceError = ServiceError
    harness.load().main(harness)
