nictune_installed: "{{ nictune_from_package is changed or nictune_from_tarball is changed }}"
