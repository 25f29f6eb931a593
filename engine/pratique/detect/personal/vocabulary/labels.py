"""Words that say what sort of number follows."""

WORDS = {
    # Identifiers that are nobody's personal data, and whose digits can pass for it.
    "other": """
        times multiply multiplied calculate factorial squared courier carrier order orders invoice tracking
        ticket ref reference serial serials part parts sku skus isbn issn imei iccid imsi eid doi pmid track
        patent transaction confirmation booking reservation licence license timestamp epoch seed barcode
        barcodes bar_code ean eans upc gtin sscc asin vin sim sims parcel parcels shipment consignment
        waybill awb voucher vouchers coupon coupons promo giftcard meeting webinar conference zoom campaign
        batch lot catalogue catalog product article item loyalty membership subscription policy meter mpan
        docket permit receipt lottery raffle postcode postcodes zip coordinates hash checksum digest commit
        uuid guid fingerprint nonce salt revision build aws tenant_id vat gstin wallet encoded base
        identifier identifiers prime gift_card gift_cards sim_card sim_cards library_card loyalty_card
        rewards_card membership_card club_card travel_card oyster_card transit_card fuel_card phone_card
        scratch_card memory_card sd_card graphics_card access_card key_card top_up public_key primary_key
        foreign_key cache_key idempotency_key partition_key sort_key object_key product_key licence_key
        license_key activation_key publishable_key site_key issue_key project_key key_id page_token
        next_token continuation_token csrf_token pedido factura seguimiento referencia serie código_de_barras
        cupón envío paquete reserva expediente reunión tarjeta_regalo tarjeta_de_regalo tarjeta_sim
        códigos_postales commande facture suivi colis code_barres carte_cadeau carte_sim carte_de_fidélité
        réunion dossier bestell* rechnung* sendung* paket* gutschein* artikel* serien* strichcode auftrag*
        postleitzahl* plz geschenkkarte sim_karte kundenkarte *nummer *nummern encomenda rastreio
        rastreamento fatura cupom protocolo cartão_presente ordine fattura spedizione buono zamówienia
        przesyłki sipariş* kargo barkod заказ* штрих* трек* накладн* ऑर्डर बारकोड الطلب الشحنة 订单 单号 条码
        条形码 快递 序列号 会议 优惠券 礼品卡 会员卡 编号 注文 追跡 バーコード 伝票 会議 주문 송장 바코드
        claim claims store_credit credit_note gift_code redemption case_number dpd ups fedex dhl usps evri
    """,
    # Identifiers that are often printed in fours, as cards are.
    "coupon": """
        voucher vouchers coupon coupons promo discount gift_card gift_cards giftcard store_credit loyalty
        loyalty_card membership library_card claim ref reference top_up licence_key license_key redeem e_gift
        gift_code
    """,
    "number": """
        card_number card_numbers number numbers no nr num id ids code codes digits número números numéro
        nummer numer numara* номер* नंबर संख्या رقم* 号码 號碼 番号 번호
    """,
    "qualified": "number numbers no id ids code codes",
    # Any word but these before one of those names an identifier of its own, as in "locker code".
    "plain": """
        the a an this that these those one its whose and or is was are with which what any new old current
        full long short best direct main daytime evening work contact correct right same whole complete
        digit other alternative secondary primary backup following account payment billing bank credit debit
        stored saved real actual valid first second last emergency national international local free tax
        government security callback alt alternate forwarding
    """,
    "link": "for on of with in from de del du da do di für von zur zum van voor",
    "details": """
        details detail info information contact_details contact_info contact_information contacts
        datos_de_contacto coordonnées kontaktdaten contatti contactgegevens контакт* 联系方式 連絡先 연락처
    """,
    # Phrases that hold one of the kinds' names and mean something else, and words that are nobody's name.
    "nothing": """
        inventory inventories inventario inventaire inventor inventors invention inventions invented
        birthday_card greeting_card christmas_card wedding_card thank_you_card report_card playing_card
        card_game card_games flash_card flash_cards cards_against frying_pan mobile_app mobile_banking
        mobile_plan mobile_network cell_biology to_address email_to email_about email_asking email_that
        email_campaign email_subject email_template email_for_my_boss e_mail_to e_mail_about mail_to
        correo_a home_page no_longer no_problem no_one source_code make_sure a_line it here there
        if_you_like if_you_d_like
    """,
    "payment": """
        pay paid pays paying payment payments charge charged billed debit debited credit expiry expires
        cvv purchase purchased bought refunded pago pagó paiement payé bezahl* zahlung* pagamento оплат*
        支付 付款 deposit transfer wire remit* donate donation* überweis* spende* virement transferencia
    """,
}
