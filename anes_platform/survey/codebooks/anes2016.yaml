# The ANES 2020 codebook's variables and topics, as far as 2016 asked them. Value labels are ANES's,
# slips included. Questions follow the 2020 wording of the same item, or else the column's label.
name: ANES 2016 Time Series
citation: >-
  American National Election Studies. ANES 2016 Time Series Study. www.electionstudies.org

id: V160001

# The post-election design of the full sample.
design:
  weight: V160102
  stratum: V160201
  unit: V160202

missing:
  -9: Refused
  -8: Don't know (FTF only)
  -7: No post data, deleted due to incomplete IW
  -6: No post-election interview
  -5: Breakoff, sufficient partial IW

prompt:
  date: November 8, 2016
  population: individuals in the U.S.

groups:
  D: Demographic
  A: Attitudes & Political Orientation
  M: Moral Compass & Social Values

variables:
  race:
    column: V161310x
    group: D
    description: Self-identified race
    codes:
      1: White, non-Hispanic
      2: Black, non-Hispanic
      3: Asian, native Hawaiian or other Pacif Islr,non-Hispanic
      4: Native American or Alaska Native, non-Hispanic
      5: Hispanic
      6: "Other non-Hispanic incl multiple races [WEB: blank 'Other' counted as a race]"
    missing:
      -9: Missing
      -2: Missing
    sentence: Racially, you are {answer}.
    phrases:
      1: White
      2: Black
      3: Asian, Native Hawaiian or Pacific Islander
      4: Native American or Alaska Native
      6: of another race or of multiple races

  age:
    column: V161267
    group: D
    description: Age
    range: [18, 90]
    codes:
      90: Age 90 or older
    missing:
      -9: RF (year of birth)
      -8: DK (year of birth, FTF only)
    sentence: You are {answer} years old.
    sentences:
      90: You are 90 years old or older.

  gender:
    column: V161342
    group: D
    description: Self-identified gender
    codes:
      1: Male
      2: Female
      3: Other
    sentence: You are {answer}.
    phrases:
      1: a man
      2: a woman
    sentences:
      3: You describe your gender as other than male or female.

  income:
    column: V161361x
    group: D
    description: Annual family income
    codes:
      1: Under $5,000
      2: $5,000-$9,999
      3: $10,000-$12,499
      4: $12,500-$14,999
      5: $15,000-$17,499
      6: $17,500-$19,999
      7: $20,000-$22,499
      8: $22,500-$24,999
      9: $25,000-$27,499
      10: $27,500-$29,999
      11: $30,000-$34,999
      12: $35,000-$39,999
      13: $40,000-$44,999
      14: $45,000-$49,999
      15: $50,000-$54,999
      16: $55,000-$59,999
      17: $60,000-$64,999
      18: $65,000-$69,999
      19: $70,000-$74,999
      20: $75,000-$79,999
      21: $80,000-$89,999
      22: $90,000-$99,999
      23: $100,000-$109,999
      24: $110,000-$124,999
      25: $125,000-$149,999
      26: $150,000-$174,999
      27: $175,000-$249,999
      28: $250,000 or more
    missing:
      -5: Interview breakoff (sufficient partial IW)
    sentence: Your total family income is {answer}.
    phrases:
      1: under $5,000

  education:
    column: V161270
    group: D
    description: Education level
    codes:
      1: Less than 1st grade
      2: 1st, 2nd, 3rd or 4th grade
      3: 5th or 6th grade
      4: 7th or 8th grade
      5: 9th grade
      6: 10th grade
      7: 11th grade
      8: 12th grade no diploma
      9: "High school graduate- high school diploma or equivalent (for example: GED)"
      10: Some college but no degree
      11: Associate degree in college - occupational/vocational program
      12: Associate degree in college -- academic program
      13: "Bachelor's degree (for example: BA, AB, BS)"
      14: "Master's degree (for example: MA, MS, MENG, MED, MSW, MBA)"
      15: "Professional school degree (for example: MD, DDS, DVM, LLB, JD)"
      16: "Doctorate degree (for example: PHD, EDD)"
      90: "Other specify given as: high school graduate"
    missing:
      95: Other SPECIFY
    sentence: Your highest level of education is {answer}.
    phrases:
      1: less than 1st grade
      8: 12th grade, without a diploma
      9: a high school diploma or equivalent
      10: some college, without a degree
      11: an occupational or vocational associate degree
      12: an academic associate degree
      13: a bachelor's degree
      14: a master's degree
      15: a professional school degree
      16: a doctorate
      90: a high school diploma or equivalent

  children:
    column: V161324
    group: D
    description: Number of children in the household
    codes:
      0: No children
      1: One child
      2: Two children
      3: Three children
      4: Four children
      5: Five children
      6: Six children
      7: Seven children
      8: Eight children
      9: More than eight children
    sentence: You have {answer} living in your household.
    phrases:
      0: no children
      1: one child
      2: two children
      3: three children
      4: four children
      5: five children
      6: six children
      7: seven children
      8: eight children
      9: more than eight children

  health_insurance:
    column: V161112
    group: D
    description: Has health insurance or not
    codes:
      1: Yes
      2: No
    sentence: At the moment you {answer} health insurance.
    phrases:
      1: have
      2: do not have

  ideology:
    column: V161126
    group: A
    description: Political ideology (liberal, conservative, etc.)
    codes:
      1: Extremely liberal
      2: Liberal
      3: Slightly liberal
      4: Moderate, middle of the road
      5: Slightly conservative
      6: Conservative
      7: Extremely conservative
      99: "Haven't thought much about this (FTF ONLY: DO NOT PROBE)"
    sentence: Ideologically, you are {answer}.
    phrases:
      1: extremely liberal
      2: liberal
      3: slightly liberal
      4: moderate, middle of the road
      5: slightly conservative
      6: conservative
      7: extremely conservative
    sentences:
      99: You haven't thought much about whether you are liberal or conservative.

  party:
    column: V161158x
    group: A
    description: Political party affiliation
    codes:
      1: Strong Democrat
      2: Not very strong Democract
      3: Independent-Democrat
      4: Independent
      5: Independent-Republican
      6: Not very strong Republican
      7: Strong Republican
    missing:
      -9: RF (-9) in V161155 (FTF only)/-9 in V161156 or V161157
      -8: DK (-8) in V161156 or V161157 (FTF only)
      -2: Missing
    sentence: Politically, you are {answer}.
    phrases:
      1: a strong Democrat
      2: a not very strong Democrat
      3: an independent who leans Democratic
      4: an independent
      5: an independent who leans Republican
      6: a not very strong Republican
      7: a strong Republican

  interested_politics:
    column: V162256
    group: A
    description: Interested in politics or not
    codes:
      1: Very interested
      2: Somewhat interested
      3: Not very interested
      4: Not at all interested
    missing:
      -8: Don't know
    sentence: You are {answer} in politics.
    phrases:
      1: very interested
      2: somewhat interested
      3: not very interested
      4: not at all interested

  vaccines:
    column: V162162x
    group: A
    description: View on the benefits and risks of vaccinations
    codes:
      1: Benefits much greater
      2: Benefits moderately greater
      3: Benefits slightly greater
      4: No difference
      5: Risks slightly greater
      6: Risks moderately greater
      7: Risks much greater
    missing:
      -8: Don't know
    sentence: You believe that the benefits of vaccinations are {answer} their risks.
    phrases:
      1: much greater than
      2: moderately greater than
      3: slightly greater than
      4: no different from
      5: slightly smaller than
      6: moderately smaller than
      7: much smaller than

  religion_importance:
    column: V161241
    group: A
    description: Whether religion is important in the respondent's life
    codes:
      1: Important
      2: Not important
    sentence: Religion is {answer} in your life.
    phrases:
      1: important
      2: not important

  child_trait:
    column: V162241
    group: M
    description: Most important child trait (e.g., obedience vs. self-reliance)
    codes:
      1: Obedience
      2: Self-reliance
      3: Both
    missing:
      -8: Don't know
    sentence: You believe that {answer} for a child to have.
    phrases:
      1: obedience is more important than self-reliance
      2: self-reliance is more important than obedience
      3: obedience and self-reliance are both important

  death_penalty:
    column: V161233
    group: M
    description: Support or opposition to the death penalty
    codes:
      1: Favor
      2: Oppose
    sentence: You {answer} the death penalty for people convicted of murder.
    phrases:
      1: favor
      2: oppose

  birth_citizenship:
    column: V161194x
    group: M
    description: View on banning birthright citizenship for children of undocumented immigrants
    codes:
      1: Favor a great deal
      2: Favor a moderate amount
      3: Favor a little
      4: Neither favor nor oppose
      5: Oppose a little
      6: Oppose a moderate amount
      7: Oppose a great deal
    missing:
      -9: RF (-9) in V161193 or V161193a
      -8: DK (-8) in V161193 or V161193a (FTF only)
    sentence: >-
      You {answer} ending automatic citizenship for children of unauthorized immigrants who are born
      in the US.
    phrases:
      1: strongly favor
      2: moderately favor
      3: slightly favor
      4: neither favor nor oppose
      5: slightly oppose
      6: moderately oppose
      7: strongly oppose

  children_sent_back:
    column: V161195x
    group: M
    description: View on deporting children of undocumented immigrants
    codes:
      1: Should send back - favor a great deal
      2: Should send back - favor a moderate amount
      3: Should send back - favor a little
      4: Should allow to stay - favor a little
      5: Should allow to stay - favor a moderate amount
      6: Should allow to stay - favor a great deal
    missing:
      -9: RF (-9) in V161193 or V161193a
      -8: DK (-8) in V161193 or V161193a (FTF only)
    sentence: >-
      As for immigrants who were brought to the US illegally as children and have lived here for at
      least 10 years, you {answer}.
    phrases:
      1: strongly favor sending them back
      2: moderately favor sending them back
      3: slightly favor sending them back
      4: slightly favor letting them live and work here
      5: moderately favor letting them live and work here
      6: strongly favor letting them live and work here

  women_discrimination:
    column: V162362
    group: M
    description: Perceived discrimination against women
    codes:
      1: A great deal
      2: A lot
      3: A moderate amount
      4: A little
      5: None at all
    sentence: You believe there is {answer} discrimination against women in the US today.
    phrases:
      1: a great deal of
      2: a lot of
      3: a moderate amount of
      4: a little
      5: "no"

  black_discrimination:
    column: V162357
    group: M
    description: Perceived discrimination against Black people
    codes:
      1: A great deal
      2: A lot
      3: A moderate amount
      4: A little
      5: None at all
    sentence: You believe there is {answer} discrimination against Black people in the US today.
    phrases:
      1: a great deal of
      2: a lot of
      3: a moderate amount of
      4: a little
      5: "no"

  black_hist:
    column: V162212
    group: M
    description: Belief that past racism still affects Black Americans today
    codes:
      1: Agree strongly
      2: Agree somewhat
      3: Neither agree nor disagree
      4: Disagree somewhat
      5: Disagree strongly
    missing:
      -8: Don't know
    sentence: >-
      You {answer} that generations of slavery and discrimination have created conditions that make
      it difficult for Black people to work their way out of the lower class.
    phrases:
      1: agree strongly
      2: agree somewhat
      3: neither agree nor disagree
      4: disagree somewhat
      5: disagree strongly

  gays_discrimination:
    column: V162361
    group: M
    description: Perceived discrimination against gay people
    codes:
      1: A great deal
      2: A lot
      3: A moderate amount
      4: A little
      5: None at all
    sentence: >-
      You believe there is {answer} discrimination against gays and lesbians in the US today.
    phrases:
      1: a great deal of
      2: a lot of
      3: a moderate amount of
      4: a little
      5: "no"

  muslims_discrimination:
    column: V162364
    group: M
    description: Perceived discrimination against Muslims
    codes:
      1: A great deal
      2: A lot
      3: A moderate amount
      4: A little
      5: None at all
    sentence: You believe there is {answer} discrimination against Muslims in the US today.
    phrases:
      1: a great deal of
      2: a lot of
      3: a moderate amount of
      4: a little
      5: "no"

topics:
  current_economy:
    column: V161139
    question: What do you think about the state of the economy these days in the United States?
    codes:
      1: Very good
      2: Good
      3: Neither good nor bad
      4: Bad
      5: Very bad
    options:
      - {label: Good, codes: [1, 2]}
      - {label: Neither good nor bad, codes: [3]}
      - {label: Bad, codes: [4, 5]}

  gay_marriage:
    column: V161231
    question: Which comes closest to your view?
    codes:
      1: Gay and lesbian couples should be allowed to legally marry.
      2: Gay and lesbian couples should be allowed to form civil unions but not legally marry.
      3: There should be no legal recognition of a gay or lesbian couple's relationship.

  gender_role:
    column: V162230
    question: >-
      Do you think it is better, worse, or makes no difference for the family as a whole if the man
      works outside the home and the woman takes care of the home and family?
    codes:
      1: Better
      2: Worse
      3: Makes no difference
    missing:
      -8: Don't know

  global_warming:
    column: V161221
    question: >-
      Do you think that global warming has probably been happening, or probably hasn't been
      happening?
    codes:
      1: Has probably been happening
      2: Probably hasn't been happening

  gun_regulation:
    column: V161187
    question: >-
      Do you think the federal government should make it more difficult for people to buy a gun than
      it is now, make it easier for people to buy a gun, or keep these rules about the same as they
      are now?
    codes:
      1: More difficult
      2: Easier
      3: Keep these rules about the same

  health_insurance_policy:
    column: V162193
    question: >-
      Do you favor an increase, decrease, or no change in government spending to help people pay for
      health insurance when they can't pay for it all themselves?
    codes:
      1: Increase
      2: Decrease
      3: No change
    missing:
      -8: Don't know

  income_inequality:
    column: V162148
    question: >-
      Do you favor, oppose, or neither favor nor oppose the government trying to reduce the
      difference in incomes between the richest and poorest households?
    codes:
      1: Favor
      2: Oppose
      3: Neither favor nor oppose
    missing:
      -8: Don't know

  syrian_refugees:
    column: V161214
    title: Syrian refugees
    question: >-
      Do you favor, oppose, or neither favor nor oppose allowing Syrian refugees to come to the
      United States?
    codes:
      1: Favor
      2: Oppose
      3: Neither favor nor oppose
