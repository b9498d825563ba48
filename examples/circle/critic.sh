#!/bin/sh
# A stand-in for a model: a critic who reads the prompt on stdin, and wants a way back.
draft=$(sed -n '/^===== BEGIN DRAFT /,/^===== END DRAFT /p')
case $draft in
  *"## Rollback"*)
    echo "CRITIQUE · draft $CRITROOM_DRAFT · PASS"
    echo "GOOD: The rollback says when to use it."
    ;;
  *)
    echo "CRITIQUE · draft $CRITROOM_DRAFT"
    echo "MUST-FIX: Keep a way back, since the last step destroys the only other copy."
    echo 'AT: "Delete the old cluster."'
    echo "SUGGEST: say what counts as a failed cutover"
    echo "GOOD: The steps are in an order that can be followed at six in the morning."
    ;;
esac
