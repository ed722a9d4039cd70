- name: Install nictune
  ansible.builtin.import_tasks: install.yml

- name: Copy the site's profiles
  ansible.builtin.copy:
    src: "{{ item }}"
    dest: "{{ nictune_root }}/etc/nictune/profiles/"
    mode: "0644"
    directory_mode: "0755"
  loop: "{{ nictune_profile_files }}"
  register: nictune_profiles_copied

- name: Apply the profile
  ansible.builtin.command:
    argv: >-
      {{ [nictune_prefix ~ '/bin/nictune', '--json', 'apply', nictune_profile, '--reason', nictune_reason]
         + ['--dry-run' if ansible_check_mode else '--yes']
         + (['--override', nictune_override] if nictune_override else [])
         + (['--root', nictune_root] if nictune_root else []) }}
  check_mode: false
  register: nictune_applied
  changed_when: nictune_applied.rc == 0 and (nictune_applied.stdout | from_json).changed
  when:
    - nictune_profile | length > 0
    # Check mode has put neither a new program nor a new profile on the node, so it has nothing true to plan with.
    - not (ansible_check_mode and (nictune_installed or nictune_profiles_copied is changed))
