"""Study 2: does a commitment survive being rewritten again and again?"""
