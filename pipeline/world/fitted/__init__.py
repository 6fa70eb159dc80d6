"""The world that is fitted to the data: uploads, arrivals, appeal, interest and visits."""
