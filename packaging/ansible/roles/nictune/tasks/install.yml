- name: Install the package
  ansible.builtin.package:
    name: "{{ nictune_package }}"
  register: nictune_from_package
  when: not nictune_tarball

# The node keeps the tarball, because unarchive cannot tell in check mode whether it would change anything.
- name: Copy the tarball
  ansible.builtin.copy:
    src: "{{ nictune_tarball }}"
    dest: "{{ nictune_prefix }}/src/"
    mode: "0644"
    directory_mode: "0755"
  register: nictune_from_tarball
  when: nictune_tarball | length > 0

- name: Unpack the tarball
  ansible.builtin.unarchive:
    src: "{{ nictune_from_tarball.dest }}"
    remote_src: true
    dest: "{{ nictune_prefix }}"
    extra_opts: [--no-same-owner]
    creates: "{{ omit if nictune_from_tarball is changed else nictune_prefix ~ '/bin/nictune' }}"
  when: nictune_tarball | length > 0 and not ansible_check_mode

- name: Run the agent
  ansible.builtin.systemd:
    name: nictune
    enabled: true
    daemon_reload: "{{ nictune_from_tarball is changed }}"
    state: "{{ 'restarted' if nictune_from_tarball is changed else 'started' }}"
  when: nictune_agent | bool and not (ansible_check_mode and nictune_installed)
