"""Words that show a text to be about one kind of value, which it will then have to give examples of."""

WORDS = {
    "about_email": """
        inbox mailbox sender senders spam* phish* spoof* scam* alias aliases domain domains local_part smtp
        imap mx dmarc dkim bcc unsubscribe username usernames validat* valid invalid regex forwarding mailto
        plus_addressing case_sensitive handle at_sign remitente expéditeur absender recipient recipients
        filter filters reply_all gmail_ignores pii personal_data mask masking anonymis* anonymiz* redact*
        form forms to_and_cc allowed underscore
    """,
    "about_phone": """
        dial dialling dialing digit digits prefix prefixes country_code area_code trunk leading_zero
        international formatted formatting format formats validat* valid invalid regex normalis* normaliz*
        spoof* scam* caller_id prefijo indicatif vorwahl smishing e_164 dialled extension pii personal_data
        mask masking anonymis* anonymiz* redact* read_out digit_by_digit
    """,
    "about_address": """
        envelope envelopes postcode postcodes zip_code postal format formats formatted geocod* pars*
        abbreviat* house_number street_name label labels pii personal_data anonymis* anonymiz* redact*
        doxxing doxing
    """,
    "about_card": "luhn check_digit checksum issuer bin_number",
}
