from ipaddress import ip_address

import pytest
from django.apps import apps
from django.core.exceptions import ImproperlyConfigured

from bots.outbound.addresses import is_allow_listed, is_public

INTERNAL = """
    127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254 100.64.0.1 168.63.129.16 192.0.0.192
    198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 fe80::1 fd00::1 fec0::1 ff0e::1 ::ffff:10.0.0.1
    ::10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2002:a00:1::1 2001::1 2001:db8::1
"""


@pytest.mark.parametrize("address", INTERNAL.split())
def test_internal_and_special_addresses_are_not_public(address):
    assert not is_public(ip_address(address))


@pytest.mark.parametrize("address", ["8.8.8.8", "2606:4700::1111", "::ffff:8.8.8.8", "64:ff9b::8.8.8.8"])
def test_ordinary_addresses_are_public(address):
    assert is_public(ip_address(address))


def test_the_allow_list_takes_hosts_with_or_without_ports(settings):
    settings.OUTBOUND_ALLOW = ["CRM.internal", "10.0.0.5:8080", "[::1]:81", "fd00::0001"]
    assert is_allow_listed("crm.internal.", 1) and not is_allow_listed("x.crm.internal", 1)
    assert is_allow_listed("10.0.0.5", 8080) and not is_allow_listed("10.0.0.5", 80)
    assert is_allow_listed("::1", 81) and not is_allow_listed("::1", 80)
    assert is_allow_listed("fd00::1", 80) and not is_allow_listed("", 80)


@pytest.mark.parametrize("entry", ["*", "http://crm.internal", "10.0.0.0/8", "crm.internal:web"])
def test_a_malformed_entry_is_named_at_start(settings, entry):
    settings.OUTBOUND_ALLOW = [entry]
    with pytest.raises(ImproperlyConfigured, match="LITEBOT_OUTBOUND_ALLOW"):
        apps.get_app_config("outbound").ready()
