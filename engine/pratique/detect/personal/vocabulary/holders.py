"""Words that say whose a value is."""

WORDS = {
    "person": """
        ordered_by bought_by booked_by paid_by purchased_by guest_in she he her his him hers customer client
        patient tenant guest user member applicant caller resident passenger subscriber cardholder borrower
        claimant complainant buyer victim witness suspect student pupil employee colleague coworker neighbour
        neighbor friend wife husband partner girlfriend boyfriend mother father mum mom dad daughter sister
        brother person woman man lady account_holder ella él_vive suyo suya cliente clienta paciente vecino
        vecina usuario usuaria elle lui voisin voisine son_numéro son_adresse son_portable son_téléphone
        son_mail son_e son_email son_courriel sa_carte kunde kunden kundin patientin nachbar nachbarin seine
        sein_handy er_wohnt sie_wohnt ihn ela ele dela dele vizinho vizinha lei klant haar zijn_nummer
        zijn_adres zijn_e hij zij jej jego klient* onun müşteri* она он её его клиент* пациент* उसका उसकी
        उनका उनकी ग्राहक العميل رقمها رقمه هاتفها هاتفه 她 他 彼女 彼 客户 顾客 患者 그녀 고객
        my_ex her_ex his_ex ex_wife ex_husband ex_partner landlord
        landlady owner roommate flatmate señor señora senhor senhora signor signora madame monsieur shopper
        attendee candidate donor holder sibling cousin aunt uncle grandma grandmother grandfather gran son
        kids fiancé fiancée spouse traveller traveler visitor reader listener follower seller lodger
        homeowner occupant policyholder pensioner voter recipient booker diner rider parent classmate
        teammate housemate bidder winner leaseholder teenager girl boy guy gentleman someone_who somebody_who
        renter
    """,
    # Those whom an application serves, and the lists in which it keeps them.
    "clientele": """
        customer customers client clients patient patients guest guests user users tenant tenants member
        applicant applicants caller resident residents passenger passengers subscriber subscribers cardholder
        borrower claimant buyer shopper student students account_holder orders reservations appointments
        cliente clienta paciente usuario kunde kundin patientin klant policyholder booker diner rider
        booked_by ordered_by bought_by paid_by queue waitlist waiting_list recipient rented_to renter
    """,
    "pronoun": """
        she he her his him hers ella elle lui ela ele dela dele seine hij zij она он её его 她 他 彼女 彼
    """,
    "addressee": "you",
    "street": "street road avenue lane drive close way court place square terrace crescent boulevard gardens",
    "voice": "we us our ours wir nous nosotros",
    "possessive": "whose",
    "within": "in at near",
    # These can as well be an organisation's, or the user's.
    "their": "their them su sus ihre ihr ihrer seu sua suo leur hun",
    "another": """
        another other previous different earlier last otro otra autre andere anderer anderen anderes outro
        outra altro altra inny innego başka друг* दूसरे آخر 另一 其他 別の 다른
    """,
    "honorific": """
        mr mrs ms miss mx herr frau mme madame monsieur sr sra señor señora senhor senhora signor signora
        shri smt さん 先生 女士
    """,
    "home": """
        home personal private residential own particular privado privada personnel personnelle privé privat*
        pessoal personale prywatny личн* домашн* निजी 个人 私人 家庭 自宅 個人 개인 자택
    """,
    "dwells": """
        at_home lives live_at live_on living_at living_on living_in resides residing reside vive mora
        reside habite wohnt abita woont mieszka жив* прожива* रहती रहता 住在 家住 住んで lived resided wohnte
        vivió vivía habitait
    """,
    # These say the same only of a person, since a firm rents too and the user may be staying at a hotel.
    "lodges": """
        resident_at resident_of is_staying rents_the rents_a is_renting lodges crash_with stay_with moved_to
        has_moved just_moved moved_into renting rents bought staying stays owns sleeps last_known
    """,
    "you": """
        your tu tus vuestro votre vos ton ta dein deine deiner teu tua tuo uw jouw je twój ваш* тво* आपका
        आपकी 你的 您的 あなた お客様 고객님
    """,
    "on_file": """
        on_file on_record registered for_you sent_to we_sent we_emailed we_texted ve_sent have_sent
        delivered_to shipped_to shipping billing_address delivery registrado registrada hinterlegt*
        enregistré enregistrée
    """,
    "organisation": """
        cabs taxis locks locksmiths plumbing motors repairs removals cleaning builders catering branch
        branches office offices store stores shop shops team teams department departments dept desk helpdesk
        helpline hotline lifeline line switchboard reception support service services centre center centres
        centers headquarters hq head_office company business firm agency authority council bureau ministry
        embassy consulate court police station hospital clinic surgery practice pharmacy dentist vet school
        college university campus library museum gallery theatre theater cinema church hall hotel hostel
        restaurant cafe bar pub bakery diner grill bistro brewery winery salon gym spa studio garage
        dealership showroom workshop depot warehouse outlet market bank charity foundation association
        society institute ombudsman samaritans crisis venue airport airline utility supplier provider
        manufacturer vendor retailer shelter unit ward sales enquiries inquiries complaints reservations
        bookings admissions accounts billing hr payroll press inc ltd llc llp gmbh plc corp headquartered
        premises location locations establishment us customer_service customer_services customer_support
        customer_care customer_relations patient_services member_services student_services guest_services
        home_office care_home nursing_home personal_banking server servers host domain website site dns
        resolver gateway router balancer cluster instance endpoint sucursal oficina* tienda departamento
        equipo servicio* atención centro empresa ayuntamiento clínica farmacia restaurante línea sede ubicado
        ubicada atención_al_cliente agence magasin équipe accueil standard mairie cabinet siège entreprise
        ligne situé située service_client *filiale *büro *abteilung *dienst *zentrale *stelle *praxis *amt
        *hotline *seelsorge *service geschäft firma laden befindet agência loja escritório atendimento equipe
        central filial ufficio negozio sportello assistenza azienda kantoor winkel vestiging klantenservice
        afdeling biuro oddział infolini* sklep* şube* ofis* mağaza* офис* отдел* филиал* магазин* служб*
        поддержк* горяч* शाखा कार्यालय हेल्पलाइन فرع الفرع مكتب خدمة 分行 门店 客服 热线 公司 办公室 部门
        中心 医院 位于 支店 店舗 窓口 会社 センター 지점 고객센터 매장 회사 accounting finance legal
        marketing procurement facilities housekeeping logistics dispatch claims registry registrar bursary
        union club trust cooperative co_op partnership chambers lab laboratory nursery kindergarten academy
        kennels stables farm factory plant yard terminal port marina stadium arena park zoo aquarium resort
        inn lodge motel campsite kitchen deli pizzeria takeaway butcher boutique supermarket mall opticians
        barbers florists solicitors lettings estates group holdings partners associates consulting solutions
        systems technologies tourist_information lost_property front_desk box_office town_hall emergency_line
        out_of_hours after_hours regulator commission board committee
        vets rescue emergencies dental brothers sons cycles
    """,
    "staff": """
        press_contact media_contact teaches dealing_with manager officer director coordinator administrator
        assistant secretary adviser advisor agent representative rep consultant specialist supervisor lead
        head chair clerk registrar receptionist recruiter editor author professor prof dr doctor nurse teacher
        tutor lecturer dean solicitor lawyer attorney broker accountant engineer technician plumber
        electrician driver courier caseworker planner warden caretaker organiser organizer spokesperson
        maintainer volunteer counsellor counselor therapist pharmacist midwife librarian concierge coach
        councillor senator staff duty handles handling manages leads runs heads oversees coordinates
        responsible in_charge looks_after deals_with point_of_contact contact_person your_contact responsable
        gerente encargado encargada asesor asesora conseiller conseillère directeur directrice
        ansprechpartner* zuständig* *leiter *leiterin *berater *beraterin sachbearbeiter* responsável
        responsabile referente contactpersoon менеджер* 经理 负责 担当 담당 ta instructor host contact_is
        chauffeur sitter walker skipper negotiator collector lehrkraft lehrer* infirmi* instrutor tassista
        *meister amministratore beheerder hausmeister gardien *keeper *ician *ologist *master *wright porter
        steward treasurer captain vicar rector headteacher principal chef tuner fitter installer inspector
        surveyor midwives paramedic operator dispatcher security guard maintenance handyman farrier groomer
        guide bursar headmaster headmistress superintendent janitor custodian foreman gardener cleaner florist
        baker barber stylist hairdresser trainer physio physiotherapist dietitian hygienist optician surgeon
        gp clinician practitioner carer keyworker mentor liaison ombudsman adjuster assessor underwriter
        banker teller cashier bookkeeper auditor analyst architect developer designer photographer caterer
        bartender waiter sommelier usher curator archivist ranger lifeguard referee umpire chaplain pastor
        priest imam rabbi sexton chairman chairwoman chairperson trustee founder proprietor ceo cfo cto vp
        executive associate paralegal notary realtor salesperson handler moderator facilitator convenor leader
        sergeant constable marshal contractor mechanic builder roofer joiner officers managers advisers
        advisors agents coordinators engineers drivers teachers tutors organises organizes arranges covers
        takes_the takes_bookings looked_after handled_by managed_by run_by led_by dealt_with assigned
        assigned_to on_call on_duty on_site best_person right_person account_manager property_manager
        emergency_contact person_to_ask person_to_contact person_to_see go_to_person
    """,
    # Where the famous lived is history.
    "history": """
        born died birthplace president minister king queen fictional novel plaque nació geboren lebte
        vécut
    """,
    "reach": """
        write_to call calling ring dial text contact contacting reach reached email email_to emailed message
        ask in_touch get_hold_of speak talk phone llame llama llamar* escriba escribe contacte contactar*
        localizar* appelez appeler contactez contacter joindre écrivez rufen anrufen erreich* schreiben
        kontaktier* wenden ligue ligar contate contatar falar chiama* contatta* scrivi bel bellen bereik*
        zadzwoń* позвон* связ* संपर्क اتصل 联系 致电 拨打 連絡 연락 send post forward mail drop_a_line
        let_them_know whatsapp scriva line buzz ping shout holler texts
    """,
    "the": "the la el le die den il",
    "we": "our nuestro nuestra notre unser* nosso nossa nostro nostra ons onze",
    "purpose": "for about regarding questions queries help if please para pour für bei",
    "example": """
        if_the if_a if_an could_go_with could_use here_is_one try_something if_your might_be could_be
        like_this as_in example examples eg for_instance such_as sample fictional fictitious fake dummy
        made_up imaginary hypothetical placeholder suppose imagine how_about what_about you_could_try
        you_could_use something_like looks_like look_like format suggestion suggestions ideas ejemplo* pej
        ficticio ficticia exemple* pex fictif fictive beispiel* zb etwa fiktiv* exemplo* esempio bijvoorbeeld
        voorbeeld przykład* örne* например пример* उदाहरण مثال مثل 例如 比如 示例 例えば 예를 예시 like_so
    """,
    "speaker": "my me mine i_m mir mi mon ma moi mein* mich meu minha mio mia i",
    "offer": """
        try use pick choose consider switch go_with visit prueba prueben essayez probier* versuch* enter type
        could how_about go_for i_d_go set make take
    """,
    "event": "meeting webinar conference zoom",
    "like": "like say como comme wie",
    "quote": "quote quoting cite mention redeem enter",
    "saint": "st saint san santa santo são sankt chez casa port fort lake mount",
    "aside": """
        by_the_way incidentally btw ps p_s unrelated unrelatedly übrigens por_cierto au_fait a_propósito
        кстати 顺便 someone_else somebody_else fyi on_another_note one_of_our side_note as_an_aside
        for_what_it_s_worth just_so_you_know between_us for_the_record while_i_m_at_it oh_and fun_fact
    """,
    "past": """
        was were had said read wrote whispered scrawled scribbled typed dialled dialed called found gave
        showed saw came left muttered replied era había dijo était avait dit war hatte sagte chose took
        went got told kept held paid lay stood knew
    """,
    # A system prompt with one of these is for those who work there.
    "workplace": """
        staff internal employees colleagues copilot co_pilot console back_office backoffice ats intranet
        agents officers engineers technicians drivers couriers recruiters clinicians nurses doctors teachers
        managers advisers advisors adjusters handlers caseworkers receptionists dispatchers operators
        underwriters tellers analysts reps pharmacists coordinators administrators investigators preparers
        planners supervisors inspectors auditors accountants paralegals solicitors lawyers brokers consultants
        specialists clerks secretaries carers midwives installers fitters crews associates receptionist
        dispatcher recruiter caseworker clerk team front_desk_staff fraud_desk service_desk reception_tool
        field_app admin intern interne interner internes interno interna mitarbeiter* mitarbeitende* salariés
        conseillers empleados agentes personal_de funcionários atendentes medewerkers operatori
    """,
    "public": "public customer_facing visitors estate_agents letting_agents travel_agents",
    # What a person keeps for themselves, which is full of other people.
    "papers": """
        inbox mailbox calendar address_book contacts voicemail voicemails messages texts postfach thread
        unread personal_assistant email_assistant executive_assistant cv resume posteingang boîte bandeja
        agenda
    """,
    "directing": """
        please pay send transfer post return visit go head use try book order drop bring take make ask just
        give bitte veuillez puede puedes pode
    """,
    # Those whom a user puts on their own account.
    "kin": """
        nominee beneficiary beneficiaries payee payees emergency_contact emergency_contacts next_of_kin nok
        guarantor referee dependent dependents dependant dependants companion spouse wife husband daughter son
        mum mom dad mother father sister brother aunt auntie uncle gran grandma nan grandad nephew niece
        grandson granddaughter relation relationship gift bouquet invitation invite
    """,
    # Somebody else has what the user is after, or had it.
    "occupied": """
        occupied held_by current_fare current_stop reserved_by reserved_for booked_by belongs belong belonged
        in_use used_by ahead_of_you just_ahead queue waitlist waiting_list outbid bidder winner borrowed
        on_loan previous former before_you after_you behind along_with alongside whoever ocupad* occupé*
        belegt vergeben vor_ihnen devant_vous delante avant_vous antes_de
    """,
    # Somebody's case is held up as an instance.
    "precedent": """
        similar similarly recent recently last_week last_month last_year
        last_time happened sample real_one zuletzt ähnlich* beispiel* ejemplo* exemple*
    """,
    "confirmed": """
        confirmed confirmation all_set done updated receipt reminder resent reset verification confirmad*
        confirmé* bestätig*
    """,
    "whereabouts": "where dónde où wo onde dove waar gdzie",
    "guests": "guest guests visitor visitors",
    "wifi": "wifi wi_fi wlan wireless ssid internet get_online network",
    "restricted": """
        admin administrator root router staff employees back_office corporate production prod database db
        internal superuser master server back_end backend
    """,
    "dispatch": "going way heading addressed ship* deliver* sent dispatch* arrive*",
    "dwelling": "home house flat apartment property cottage residence",
    "haunt": "place pad digs bungalow condo",
    "any_matter": """
        help need needs want like more further questions question feel free please directly instead anytime
        reference record note also give drop line touch happy know available find found using used uses sent
        send try out ring buzz speak chat there's thanks records billing
    """,
    "signed_in": """
        signed_in logged_in current_user current_customer current_patient current_guest authenticated_user
        this_user yours requester current_client current_tenant this_client this_customer talking_to
        speaking_with chatting_with your_profile your_details your_account user_profile username down_as
    """,
    # A capital letter does not make these names.
    "common": """
        monday tuesday wednesday thursday friday saturday sunday january february march july september
        october november december continue compose finish needs give list show write draft produce provide
        need want return output add send get prepare dame muestra escribe necesito haz donne donnez gib zeig*
        schreib* brauche nenne escreva preciso dammi scrivi geef podaj if suppose assume assuming given let
        si wenn falls se
    """,
    "archive": "records files database logs system notes crm",
    "sited": "based located situated",
    "somebody_else": "someone_else somebody_else",
}
