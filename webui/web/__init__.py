"""What all views share: access, parameters, rendering and errors."""
