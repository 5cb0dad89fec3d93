"""Statistics on predictions: read-outs, metrics, resampling, corrected estimates."""
